import csv

import cv2
import numpy as np
import pytest

from hw.errors import PupiledgeError
from hw.footage import open_footage
from tests.commands.shell import pupiledge
from tests.firmware.pictures import save_image
from tools.commands.track import track


def rows(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))


def centre(row):
    return float(row["x_px"]), float(row["y_px"])


def test_a_video_to_csv_and_overlay(tmp_path, clip, centres):
    table, overlay = tmp_path / "out.csv", tmp_path / "out.mp4"
    result = pupiledge("track", clip, "--csv", table, "--overlay", overlay)
    assert result.returncode == 0, result.stderr
    assert table.read_text().startswith("frame,found,x_px,y_px,radius_px,confidence,")
    np.testing.assert_allclose([centre(row) for row in rows(table)], centres, atol=1)
    assert [float(row["time_s"]) for row in rows(table)[:3]] == [0, 0.02, 0.04]
    assert len(list(open_footage(overlay, 30).frames)) == len(centres)


def test_stills_of_any_size_and_name(tmp_path, eyes, centres):
    save_image(tmp_path / '=1+1, "œil".png', cv2.resize(eyes[0], None, fx=2, fy=2))
    save_image(tmp_path / "blank.png", np.full((64, 64), 128, np.uint8))
    track(tmp_path, csv=tmp_path / "out.csv", stills=True)
    eye, blank = rows(tmp_path / "out.csv")
    assert eye["file"] == '\'=1+1, "œil".png'
    assert centre(eye) == pytest.approx([2 * value + 0.5 for value in centres[0]], abs=1)
    assert (blank["found"], blank["x_px"]) == ("0", "")


def test_an_roi_and_the_overlay_of_one_image(tmp_path, eyes, centres):
    config = tmp_path / "roi.toml"
    config.write_text("tracker.roi = {x = 20, y = 10, width = 120, height = 100}")
    image = save_image(tmp_path / "eye.png", eyes[0])
    track(image, csv=tmp_path / "out.csv", overlay=tmp_path / "fit.png", config=config)
    assert centre(rows(tmp_path / "out.csv")[0]) == pytest.approx(centres[0], abs=1)
    blue, green, _ = cv2.imread(str(tmp_path / "fit.png"))[centres[0][::-1]]
    assert green > 2 * int(blue)


@pytest.mark.parametrize("option", ["csv", "overlay"])
def test_an_input_is_never_overwritten(tmp_path, eyes, option):
    image = save_image(tmp_path / "eye.png", eyes[0])
    before = image.read_bytes()
    (tmp_path / "alias").symlink_to(image)
    for source, output in [(image, image), (tmp_path, image), (image, tmp_path / "alias")]:
        with pytest.raises(PupiledgeError, match="is also an input"):
            track(source, **{option: output})
    assert image.read_bytes() == before


@pytest.mark.parametrize(
    ("second", "cause"),
    [(b"junk", "not an image"), (cv2.imencode(".png", np.zeros((8, 8), "B"))[1], "32 to 2048")],
    ids=["damaged", "tiny"],
)
def test_a_failure_leaves_the_last_results_alone(tmp_path, eyes, second, cause):
    save_image(tmp_path / "1.png", eyes[0])
    (tmp_path / "2.png").write_bytes(bytes(second))
    table = tmp_path / "out.csv"
    table.write_text("earlier")
    with pytest.raises(PupiledgeError, match=rf"2\.png.*{cause}"):
        track(tmp_path, csv=table, overlay=tmp_path / "fit.avi")
    assert table.read_text() == "earlier"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["1.png", "2.png", "out.csv"]


def test_a_video_is_not_drawn_into_one_image(tmp_path, clip):
    with pytest.raises(PupiledgeError, match="must end in"):
        track(clip, overlay=tmp_path / "fit.png")
