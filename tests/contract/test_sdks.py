"""Generates each client of each contract, builds it, and runs its example against gunicorn."""

import json
import os
import re
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

from tests.support.contract import CURRENT, RELEASED
from tests.support.server import ROOT, Server

OUTPUT = "ghost optimal 7\nbody optimal 2\nbatch RR\nbatch invalid_problem\n422 /grid/0\n"
JARS = ["jackson-annotations", "jackson-core", "jackson-databind", "jakarta-annotation-api"]
CLIENTS, FLEET_OUTPUT = Path(__file__).with_name("clients"), "CRRW 3\n"
MANAGERS = {
    RELEASED: CLIENTS / "released_fleet_manager.py",
    CURRENT: ROOT / "examples/fleet_manager.py",
}
VERDICT = "valid 2 optimal\n"
KEY = "example-key"
# These programs end before the JVM's optimising compiler would pay for itself.
BRIEF_JAVA = {"JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"}


def run(*command, cwd=ROOT, **environment):
    done = subprocess.run(
        command, cwd=cwd, env=os.environ | BRIEF_JAVA | environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module", params=[CURRENT, RELEASED], ids=lambda file: file.stem)
def contract(request):
    return request.param


@pytest.fixture(scope="module")
def generate(program, tmp_path_factory):
    program("java")

    @cache
    def generate(contract):
        folder = tmp_path_factory.mktemp("sdks")
        run("make", "sdks", f"CONTRACT={contract}", f"SDKS={folder}")
        return folder

    return generate


@pytest.fixture
def sdks(generate, contract):
    return generate(contract)


@pytest.fixture(scope="module")
def url():
    with Server(api_keys=KEY) as server:
        yield server.url


def test_every_generated_class_has_one_of_our_names(sdks, contract):
    ours = json.loads(contract.read_text())["components"]["schemas"]
    assert {file.stem for file in (sdks / "typescript/src/models").iterdir()} == {*ours, "index"}


def test_python(sdks, contract, url):
    assert (
        run(sys.executable, "examples/example.py", url, KEY, PYTHONPATH=str(sdks / "python"))
        == OUTPUT
    )
    said = run(sys.executable, MANAGERS[contract], url, KEY, PYTHONPATH=str(sdks / "python"))
    assert re.search(r"served [2-9]\d stops", said), said
    assert re.search("tug 0.*fixed", said), said


def test_a_solution_is_verified_as_it_came_in_python(generate, url):
    program = CLIENTS / "round_trip.py"
    assert (
        run(sys.executable, program, url, KEY, PYTHONPATH=str(generate(CURRENT) / "python"))
        == VERDICT
    )


def test_the_python_client_can_be_made_to_refuse_a_misspelled_argument(sdks):
    strictly = "Problem.model_validate({'mode': 'ghost', 'grid': [], 'limit': 1}, extra='forbid')"
    with pytest.raises(AssertionError, match="Extra inputs are not permitted"):
        run(sys.executable, "-c", f"from lockstep_client import *; {strictly}", cwd=sdks / "python")


@pytest.fixture(scope="module")
def tsc(program, tmp_path_factory):
    folder = tmp_path_factory.mktemp("typescript")
    run(program("npm"), "install", "--prefix", folder, "typescript@5.9.3", "@types/node@20.19.0")
    modules = folder / "node_modules"
    return [
        modules / ".bin/tsc",
        *("--strict", "--skipLibCheck", "--target", "es2020", "--module", "commonjs"),
        *("--typeRoots", modules / "@types"),
    ]


def test_typescript(sdks, contract, url, tsc, tmp_path):
    outputs = {ROOT / "examples/example.ts": OUTPUT, CLIENTS / "fleet.ts": FLEET_OUTPUT}
    if contract == CURRENT:
        outputs[CLIENTS / "round_trip.ts"] = VERDICT
    package = tmp_path / "node_modules/lockstep-client"
    run(*tsc, "--declaration", "--outDir", package, sdks / "typescript/src/index.ts", cwd=tmp_path)
    run(*tsc, *(shutil.copy(source, tmp_path) for source in outputs), cwd=tmp_path)
    for source, output in outputs.items():
        assert run("node", tmp_path / f"{source.stem}.js", url, KEY) == output


def test_java(sdks, contract, url, program, tmp_path):
    jars = [Path(f"/usr/share/java/{name}.jar") for name in JARS]
    if not all(jar.exists() for jar in jars):
        pytest.skip("Debian's Jackson and Jakarta jars are not installed: see .ci/run")
    path = os.pathsep.join(map(str, [tmp_path, *jars]))
    # The API has no dates, and Debian has no jar for the module that the client registers for them.
    sources = [
        file for file in (sdks / "java/src/main").rglob("*.java") if "RFC3339" not in file.name
    ]
    sources += (sdks / "java/src/main").rglob("RFC3339DateFormat.java")
    for file in sources:
        file.write_text(re.sub(".*JavaTimeModule.*", "", file.read_text()))
    outputs = {ROOT / "examples/Example.java": OUTPUT, CLIENTS / "Fleet.java": FLEET_OUTPUT}
    if contract == CURRENT:
        outputs[CLIENTS / "RoundTrip.java"] = VERDICT
    run(program("javac"), "-cp", path, "-d", tmp_path, *sources, *outputs)
    for source, output in outputs.items():
        assert run("java", "-cp", path, source.stem, url, KEY) == output


def test_the_docs_show_the_examples_as_they_are():
    shown = re.findall(r"```\w+\n(.*?)```", (ROOT / "docs/sdks.md").read_text(), re.DOTALL)
    assert all(file.read_text() in shown for file in (ROOT / "examples").glob("[eE]xample.*"))
