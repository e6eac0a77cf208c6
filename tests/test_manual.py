"""The manual is followed word for word, but for the ports, and with the installed command."""

import json
import re
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from shutil import copytree

import pytest

from tests.support.server import ROOT, Process, Server, free_port, wait_until

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks_in(page, language, ports=None):
    text = (ROOT / page).read_text()
    return re.findall(rf"```{language}\n(.*?)```", with_ports(text, ports or {}), re.DOTALL)


def with_ports(text, ports):
    return re.sub(r"\d+", lambda number: str(ports.get(int(number[0]), number[0])), text)


@pytest.fixture
def clone(tmp_path):
    copytree(ROOT / "examples", tmp_path / "examples", ignore=lambda *_: ["control.sqlite3"])
    (tmp_path / ".venv").symlink_to(Path(sys.executable).parents[1])
    return tmp_path


def typed(command, folder):
    done = subprocess.run(["sh", "-ec", command], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def server():
    with Server() as server:
        yield server


def test_the_calls_in_the_readme_give_what_it_shows(server, clone):
    commands = [
        each for each in blocks_in("README.md", "sh", {8000: server.port}) if "curl" in each
    ]
    shown = list(map(json.loads, blocks_in("README.md", "json")))
    assert len(commands) == 2
    for command, expected in zip(commands, shown, strict=True):
        assert expected.items() <= json.loads(typed(command, clone)).items()


@pytest.mark.parametrize(("page", "route"), [("fleet", "solve"), ("dispatch", "dispatch")])
def test_the_request_on_a_page_is_answered(server, page, route):
    (request,) = blocks_in(f"docs/{page}.md", "json")
    assert server.post(f"/v1/{route}", json=json.loads(request)).status_code == 200


def test_the_tutorial_on_solving(server, clone):
    page = "docs/tutorial-solve.md"
    (program,) = blocks_in(page, "python", {8000: server.port})
    (clone / "carts.py").write_text(program)
    _, command = blocks_in(page, "sh")
    assert [typed(command, clone)] == blocks_in(page, "text")


def test_the_tutorial_on_sizing_a_fleet(clone):
    page = "docs/tutorial-size.md"
    _, convert, simulate = blocks_in(page, "sh")
    typed(convert, clone)
    (clone / "work.json").write_text(*blocks_in(page, "json"))
    few, enough = map(json.loads, typed(f"{simulate.strip()} --json", clone).splitlines())
    assert few["on_time"] < enough["on_time"]
    assert "<svg" in (clone / "report.html").read_text()


def test_the_tutorial_on_the_control(program, clone):
    ports = {1883: free_port(), 8100: free_port()}
    _, broker, control, vehicles, order, look = blocks_in("docs/tutorial-control.md", "sh", ports)
    settings = clone / "examples/control/settings.json"
    moved = {"port": ports[1883], "bind": f"127.0.0.1:{ports[8100]}"}
    settings.write_text(json.dumps(json.loads(settings.read_text()) | moved))
    broker = broker.replace("mosquitto", program("mosquitto"))
    vehicles = vehicles.replace("--speed 5", "--speed 20")
    with ExitStack() as terminals:
        for command, port in (broker, 1883), (control, 8100), (vehicles, 8100):
            terminals.enter_context(Process(["sh", "-ec", f"cd {clone}; {command}"], ports[port]))
        assert json.loads(typed(order, clone))["status"] == "open"
        wait_until(lambda: json.loads(typed(look, clone))["status"] == "finished", seconds=120)


def test_every_link_leads_somewhere():
    def anchors_of(page):
        headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}

    for page in PAGES:
        for path, anchor in re.findall(
            r'(?:\]\(|src=")([^)#":]*)#?([^)":]*)[)"]', page.read_text()
        ):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            assert not anchor or anchor in anchors_of(target), (page.name, path, anchor)


def test_every_field_of_the_contract_is_in_the_manual():
    code = " ".join(re.findall(r"`+[^`]+`+", "".join(page.read_text() for page in PAGES)))
    schemas = json.loads((ROOT / "openapi/openapi.json").read_text())["components"]["schemas"]
    fields = {name for schema in schemas.values() for name in schema.get("properties", ())}
    assert fields - set(re.findall(r"\w+", code)) == set()
