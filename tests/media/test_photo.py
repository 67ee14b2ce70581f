import numpy as np
import PIL.Image
import pillow_heif
import pytest

from demo.clips import photo, scene
from facemotion.errors import TooLarge, UnreadableVideo
from facemotion.media.limits import MediaLimits
from facemotion.media.opening import open_footage

PICTURE = scene(photo(1, 1), (640, 480), centre=(0.3, 0.4))
ORIENTATION = 0x0112


def assert_shows_the_picture(path):
    (frame,) = open_footage(path, MediaLimits()).frames(4)
    assert np.abs(frame.picture(1) - PICTURE.astype(float)).mean() < 4


@pytest.mark.parametrize(
    ("kind", "mode"),
    [
        ("JPEG", "CMYK"),
        ("PNG", "P"),
        ("PNG", "RGBA"),
        ("WEBP", "RGB"),
        ("AVIF", "RGB"),
        ("TIFF", "L"),
        ("BMP", "RGB"),
        ("PPM", "L"),
    ],
)
def test_formats_under_a_misleading_name(tmp_path, kind, mode):
    PIL.Image.fromarray(PICTURE[..., 0]).convert(mode).save(tmp_path / "clip.mp4", kind)
    assert_shows_the_picture(tmp_path / "clip.mp4")


def test_sixteen_bits(tmp_path):
    PIL.Image.fromarray(PICTURE[..., 0].astype(np.uint16) * 257).save(tmp_path / "deep.png")
    assert_shows_the_picture(tmp_path / "deep.png")


@pytest.mark.parametrize(("orientation", "quarter_turns"), [(3, 2), (6, 1), (8, 3)])
@pytest.mark.parametrize(("kind", "options"), [("JPEG", {}), ("HEIF", {"tile_size": 256})])
def test_orientation_also_of_a_tiled_heic(tmp_path, orientation, quarter_turns, kind, options):
    pillow_heif.register_heif_opener()
    exif = PIL.Image.Exif()
    exif[ORIENTATION] = orientation
    stored = PIL.Image.fromarray(np.rot90(PICTURE, quarter_turns))
    stored.save(tmp_path / "photo", kind, exif=exif.tobytes(), **options)
    assert kind == "JPEG" or b"grid" in (tmp_path / "photo").read_bytes()
    assert_shows_the_picture(tmp_path / "photo")


def test_an_animation_is_seen_from_end_to_end(tmp_path):
    first, *rest = (PIL.Image.new("L", (64, 48), 10 * number) for number in range(20))
    first.save(tmp_path / "moving", "WEBP", save_all=True, append_images=rest, lossless=True)
    frames = open_footage(tmp_path / "moving", MediaLimits()).frames(4)
    assert [frame.picture(1).max() for frame in frames] == [0, 50, 100, 150]


def test_a_photo_cut_short(tmp_path):
    path = tmp_path / "photo.jpg"
    PIL.Image.fromarray(PICTURE).save(path)
    path.write_bytes(path.read_bytes()[:4000])
    with pytest.raises(UnreadableVideo, match="cut short"):
        assert_shows_the_picture(path)


@pytest.mark.parametrize("side", [9000, 20_000])
def test_too_many_pixels_are_refused_from_the_header(tmp_path, side):
    PIL.Image.new("1", (side, side)).save(tmp_path / "huge.png", compress_level=1)
    with pytest.raises(TooLarge):
        open_footage(tmp_path / "huge.png", MediaLimits())
