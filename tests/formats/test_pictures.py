import base64
import io
import math
import struct
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image

import lockstep
from tests.formats.samples import BAY, FILES, case, convert, grid
from tests.support.service import refusal

ROS = case("ros.yaml")


def encoded(pixels, kind="PNG", mode=None, dtype=np.uint8):
    Image.fromarray(np.array(pixels, dtype)).convert(mode).save(file := io.BytesIO(), kind)
    return base64.b64encode(file.getvalue()).decode()


@pytest.mark.parametrize(
    ("kind", "mode"), [("PNG", "1"), ("PNG", "P"), ("PNG", "RGBA"), ("PPM", "L"), ("BMP", "RGB")]
)
def test_a_black_and_white_picture_is_a_map(kind, mode):
    assert grid(image=encoded([[255] * 5, [0, 0, 255, 0, 0]], kind, mode)) == BAY


@pytest.mark.parametrize(
    ("old", "new", "row"),
    [
        ("", "", "####.."),
        ("negate: 0", "negate: true", "..####"),
        ("0.196", "0.25", "###..."),
        ("negate: 0", "negate: no", "####.."),
        ("negate: 0", "mode: raw", "..####"),
        ("negate: 0", "negate: 1\nmode: raw", "..####"),
    ],
)
def test_ros_thresholds_leave_what_is_unknown_a_wall(old, new, row):
    assert grid(ROS.replace(old, new), image=encoded([[0, 19, 50, 205, 206, 254]])) == [row]


@pytest.mark.parametrize("kind", ["PNG", "PPM"])
def test_sixteen_bits_are_scaled(kind):
    assert grid(image=encoded([[300, 65535]], kind, dtype=np.uint16)) == ["#."]


def test_transparency_is_paper_in_a_drawing_and_unknown_to_ros():
    image = encoded([[(0, 0, 0, 0), (0, 0, 0, 255), (255, 255, 255, 255)]])
    assert (grid(image=image), grid(ROS, image=image)) == ([".#."], ["##."])


@given(arrays(bool, st.tuples(*[st.integers(1, 9)] * 2)), st.integers(10, 45))
def test_a_cell_with_any_blocked_pixel_is_a_wall(walls, tenths):
    fine = np.kron(walls[::-1], np.ones((10, 10), bool))
    fine = np.pad(fine, [(0, -size % tenths) for size in fine.shape], constant_values=True)
    cells = fine.reshape(len(fine) // tenths, tenths, -1, tenths).any(axis=(1, 3))[::-1]
    rows = grid(ROS.replace("0.5", "0.1"), image=encoded(255 * ~walls), cell_size=tenths / 100)
    assert rows == ["".join(".#"[wall] for wall in row) for row in cells.tolist()]


def test_metres_count_from_the_bottom_left(tmp_path):
    floor = lockstep.read_map(FILES / "ros.yaml")
    assert floor.walls.tolist() == [[mark == "#" for mark in row] for row in BAY]
    assert (floor.cell_at(1.2, 0.1), floor.centre_of((0, 4))) == ((1, 2), (2.25, 0.75))
    with pytest.raises(lockstep.InputError, match="off the map"):
        floor.cell_at(-0.1, 0)
    turned = ROS.replace("[0.0, 0.0, 0.0]", f"[10, -5, {math.pi / 2}]")
    (tmp_path / "map.yaml").write_text(turned.replace("ros.pgm", str(FILES / "ros.pgm")))
    with pytest.warns(UserWarning, match="costmaps and AMCL ignore it"):
        floor = lockstep.read_map(tmp_path / "map.yaml")
    assert floor.centre_of((0, 4)) == pytest.approx((9.25, -2.75))
    assert floor.cell_at(9.25, -2.75) == (0, 4)


def test_the_service_opens_no_path():
    reply = convert(ROS.replace("ros.pgm", str(FILES / "ros.pgm")), allow_bare_map=True)
    assert "needs its picture" in refusal(reply)["detail"]


@pytest.mark.parametrize("side", [5_000, 100_000])
def test_an_oversized_picture_is_refused_from_its_header(side):
    picture = bytearray(base64.b64decode(encoded([[0]])))
    picture[16:24] = struct.pack(">II", side, side)
    picture[29:33] = struct.pack(">I", zlib.crc32(picture[12:29]))
    reply = convert(None, image=base64.b64encode(picture).decode())
    assert refusal(reply)["code"] == "over_limit"


@given(
    st.sampled_from(["PNG", "PPM", "BMP"]), st.integers(0, 70), st.binary(max_size=4), st.booleans()
)
def test_a_damaged_picture_gives_a_map_or_our_own_error(kind, place, piece, is_cut):
    data = bytearray(base64.b64decode(encoded([[0, 255, 0]] * 3, kind)))
    data[place : None if is_cut else place + len(piece)] = piece
    reply = convert(ROS, image=base64.b64encode(data).decode(), allow_bare_map=True)
    assert reply.status_code in (200, 422)


def test_a_free_thresh_of_zero_leaves_white_free():
    assert grid(ROS.replace("0.196", "0"), image=encoded([[0, 254, 255]])) == ["##."]


def test_unmapped_grey_that_ros_takes_for_floor_is_warned_of():
    with pytest.warns(UserWarning, match="cross unmapped floor: set free_thresh to 0.196"):
        assert lockstep.read_map(FILES / "grey.yaml").walls.tolist() == [[0, 0, 0], [0, 1, 0]]
    image = base64.b64encode((FILES / "grey.pgm").read_bytes()).decode()
    assert convert(case("grey.yaml"), image=image, allow_bare_map=True).json["warnings"]
    mended = convert(case("negate_no.yaml"), image=image, allow_bare_map=True).json
    assert (mended["grid"], "warnings" in mended) == ([".#.", ".#."], False)
