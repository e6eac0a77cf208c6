"""What a user does in the playground, and what they can see of it."""

import json

import pytest
from playwright.sync_api import expect

CELL = 88  # pixels, on a map that is small enough
BLUE, ORANGE = [0x00, 0x72, 0xB2], [0xE6, 0x9F, 0x00]
FLOOR, WALL, BAD = [0xFB, 0xFC, 0xFD], [0x39, 0x46, 0x5A], [0xC2, 0x38, 0x1A]
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
UNDER_NODE = 14  # pixels, at which its name stands

in_chromium = pytest.mark.parametrize("browser", ["chromium"], indirect=True)
"""For tests that need fingers, the clipboard or a dark scheme, which Firefox's driver lacks."""

_DRAWN = "await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));"


def says(page, name, words):
    expect(page.locator(f"#{name}")).to_contain_text(words)


def solve(page, headline):
    page.click("#solve")
    says(page, "headline", headline)


def paste(page, text, headline="Ready"):
    page.fill("#text", text if isinstance(text, str) else json.dumps(text))
    page.click("#load")
    says(page, "headline", headline)


def type_in(page, name, text):
    """Firefox's driver cannot `fill` a number field."""
    page.eval_on_selector(f"#{name}", "(field) => { field.focus(); field.select(); }")
    page.keyboard.press("Backspace")
    page.keyboard.type(str(text))


def drop(page, **texts_by_name):
    page.evaluate(
        """(files) => {
            const dataTransfer = new DataTransfer();
            for (const [name, text] of files) dataTransfer.items.add(new File([text], name));
            dispatchEvent(new DragEvent("drop", { dataTransfer }));
        }""",
        [[name.replace("_", "."), text] for name, text in texts_by_name.items()],
    )


def new_map(page, mode, rows=3, cols=3):
    page.click("text=New map")
    page.select_option("#mode", mode)
    type_in(page, "rows", rows)
    type_in(page, "cols", cols)
    page.click("#create")


def spot(page, row, col):
    """The middle of a cell, while the whole map is in view."""
    rows, _, cols = page.inner_text("#summary").split()[:3]
    rows, cols = int(rows), int(cols)
    page.locator("#board").scroll_into_view_if_needed()
    box = page.locator("#board").bounding_box()
    side = min(CELL, (box["width"] - 4) / cols, (box["height"] - 4) / rows)
    return (
        box["x"] + box["width"] / 2 + (col - (cols - 1) / 2) * side,
        box["y"] + box["height"] / 2 + (row - (rows - 1) / 2) * side,
    )


def use(page, tool, *cells):
    page.check(f"#tools [value={tool}]")
    for cell in cells:
        page.mouse.click(*spot(page, *cell))


def pixel(page, x, y):
    return page.evaluate(
        f"""async ([x, y]) => {{
            {_DRAWN}
            const board = document.getElementById("board"), box = board.getBoundingClientRect();
            return [...board.getContext("2d").getImageData(x - box.x, y - box.y, 1, 1).data];
        }}""",
        [x, y],
    )[:3]


def colour_of(page, row, col):
    """Beside the cell's middle, where no label is."""
    return pixel(page, *spot(page, row, col + 0.26))


def is_marked(page, row, col):
    return pixel(page, *spot(page, row, col - 0.5)) == BAD


def pixels_in(page, colour):
    return page.evaluate(
        f"""async ([red, green, blue]) => {{
            {_DRAWN}
            const board = document.getElementById("board");
            const {{ data }} = board.getContext("2d").getImageData(0, 0, board.width, board.height);
            let count = 0;
            for (let at = 0; at < data.length; at += 4)
                count += data[at] === red && data[at + 1] === green && data[at + 2] === blue;
            return count;
        }}""",
        colour,
    )


def cell_under(page, x, y):
    page.mouse.move(x + 1, y)
    page.mouse.move(x, y)
    return page.inner_text("#under-cursor").split(" · ")[0]


def problem_sent(page):
    """Presses Solve, and gives the problem that the page sends."""
    page.evaluate(
        """() => {
            const send = fetch;
            window.sent = null;
            window.fetch = (path, options) => {
                if (String(path).includes("solve")) window.sent = options.body;
                return send(path, options);
            };
        }"""
    )
    page.click("#solve")
    while not (sent := page.evaluate("window.sent")):
        assert "did not work" not in page.inner_text("#headline"), page.inner_text("#detail")
    return json.loads(sent)


def record_captions(page):
    """From now on, `written` has each text on a canvas, and `spots` where it last stood."""
    page.evaluate(
        """() => {
            Object.assign(window, { written: [], spots: {} });
            CanvasRenderingContext2D.prototype.fillText = function (text) {
                const { e, f } = this.getTransform();
                written.push(text);
                spots[text] = [e / devicePixelRatio, f / devicePixelRatio];
            };
        }"""
    )


def record_calls(page):
    """From now on, `asked` has the body of each call, and while `isBusy` the answer is 503."""
    page.evaluate(
        """() => {
            const send = fetch;
            Object.assign(window, { asked: [], isBusy: false });
            window.fetch = async (path, options) => {
                if (options?.body) asked.push(JSON.parse(options.body));
                return isBusy ? new Response("", { status: 503 }) : send(path, options);
            };
        }"""
    )


def spot_on_site(page, *texts, up=0):
    """Between some texts on the site's canvas."""
    page.locator("#site").scroll_into_view_if_needed()
    page.evaluate(f"async () => {{ {_DRAWN} }}")
    box = page.locator("#site").bounding_box()
    points = [page.evaluate("(text) => spots[text]", text) for text in texts]
    x, y = (sum(axis) / len(points) for axis in zip(*points, strict=True))
    return box["x"] + x, box["y"] + y - up


def click_on_site(page, *texts, up=0):
    page.mouse.click(*spot_on_site(page, *texts, up=up))
