import cv2
import numpy as np
import pytest

from tests.firmware.pictures import save_video

CENTRES = [(70 + index, 60 - index // 2) for index in range(20)]


def plain_eye(x, y, rng):
    image = np.full((120, 160), 150, np.uint8)
    cv2.ellipse(image, (80, 58), (70, 42), 0, 0, 360, 200, cv2.FILLED)
    cv2.circle(image, (x, y), 32, 105, cv2.FILLED)
    cv2.circle(image, (x, y), 13, 25, cv2.FILLED)
    cv2.circle(image, (x + 16, y + 8), 2, 255, cv2.FILLED)
    noisy = cv2.GaussianBlur(image, (0, 0), 0.9) + rng.normal(0, 2, image.shape)
    return noisy.clip(0, 255).astype(np.uint8)


@pytest.fixture
def centres():
    return CENTRES


@pytest.fixture
def eyes():
    rng = np.random.default_rng(1)
    return [plain_eye(x, y, rng) for x, y in CENTRES]


@pytest.fixture
def clip(tmp_path, eyes):
    return save_video(tmp_path / "clip.avi", eyes, fps=50)
