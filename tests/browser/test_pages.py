from playwright.sync_api import expect

from tests.support.maps import EXAMPLE


def test_the_docs_page_works_offline(visit, server):
    page = visit(server, "/docs")
    page.click("text=Find the fewest steps for one map")
    page.click("text=Try it out")
    page.click("text=Execute")
    expect(page.locator(".live-responses-table")).to_contain_text('"optimal"')
    page.click("text=← Front page")
    expect(page.locator("#solve")).to_be_visible()


def test_the_svg_carries_each_agent_to_its_goal(visit, server):
    page = visit(server)
    page.goto("about:blank")  # away from the page's content security policy
    page.set_content(server.post("/v1/render", json={"problem": EXAMPLE}).text)
    places = """(seconds) => {
        const picture = document.querySelector("svg");
        picture.pauseAnimations();
        picture.setCurrentTime(seconds);
        return [...picture.querySelectorAll("circle")].map((circle) => {
            const { a: unit, e: x, f: y } = circle.getCTM();
            return [Math.floor(y / unit), Math.floor(x / unit)];
        });
    }"""
    assert page.evaluate(places, 0.5) == [[3, 3], [3, 1]]
    assert page.evaluate(places, 3.5) == [[1, 1], [1, 3]]
