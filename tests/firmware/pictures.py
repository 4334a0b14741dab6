"""Files for tests to read."""

import cv2


def save_image(path, image):
    path.write_bytes(cv2.imencode(path.suffix, image)[1].tobytes())
    return path


def save_video(path, frames, fps):
    size = frames[0].shape[::-1]
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"FFV1"), fps, size, isColor=False)
    for frame in frames:
        writer.write(frame)
    writer.release()
    return path
