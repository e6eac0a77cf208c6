import json
import os
import pty
import signal
import subprocess
import sys

import pytest

import lockstep
from tests.formats.samples import BAY, FILES, GHOST, MAP, SCENARIO, YAML
from tests.support.maps import EXAMPLE, endless, fleet, ghosts, robot
from tests.support.server import LOCKSTEP
from tests.support.sites import SIDING, vehicle


@pytest.fixture
def run(tmp_path):
    files = {"m.map": MAP, "m.scen": SCENARIO, "p.yaml": YAML.replace("    - [1, 1]\n", "")}
    for name, text in files.items():
        (tmp_path / name).write_text(text)

    def run(command, given="", stdout=subprocess.PIPE, **environment):
        given = json.dumps(given) if isinstance(given, dict) else given
        arguments = [LOCKSTEP, *command.split()]
        streams = {"input": given, "stdout": stdout, "stderr": subprocess.PIPE, "text": True}
        return subprocess.run(arguments, cwd=tmp_path, env=os.environ | environment, **streams)

    return run


@pytest.mark.parametrize(
    ("problem", "code", "words"),
    [
        (EXAMPLE, 0, "optimal: 7 steps"),
        (ghosts("a#A"), 1, "unsolvable: walls cut agent a off"),
        (ghosts("a.."), 2, "lockstep: agent a has no goal"),
        (endless(), 3, "unknown: the time limit"),
    ],
)
def test_exit_codes_tell_the_outcomes_apart(run, problem, code, words):
    done = run("solve - --time-limit 0.5", problem)
    assert done.returncode == code
    assert (done.stderr if code == 2 else done.stdout).startswith(words)


def test_the_viewers_format_gives_x_first(run):
    done = run("solve m.map m.scen --agents 1 --format visualizer")
    assert done.stdout == "0:(0,0),\n1:(1,0),\n2:(2,0),\n3:(2,1),\n4:(3,1),\n"


@pytest.mark.parametrize("style", ["json", "visualizer", "arrows", "schedule"])
def test_what_solve_prints_verifies(run, style):
    done = run("verify p.yaml -", run(f"solve p.yaml --format {style}").stdout)
    assert (done.returncode, done.stdout) == (0, "valid: 4 steps, sum of costs 7, last arrival 4\n")


def test_a_jump_is_a_violation_and_is_drawn(run, tmp_path):
    done = run(f"verify {FILES}/bay.map {FILES}/plan_jump.txt --svg plan.svg")
    assert (done.returncode, done.stdout[:14]) == (1, "invalid (jump)")
    assert 'class="violation"' in (tmp_path / "plan.svg").read_text()


def test_a_ros_map_finds_its_picture_and_a_warning_leaves_the_answer_alone(run):
    assert json.loads(run(f"convert {FILES}/ros.yaml").stdout)["grid"] == BAY
    done = run(f"solve {FILES}/ros.yaml {FILES}/bay.scen --json")
    assert json.loads(done.stdout)["steps"] == 6
    assert done.stderr.startswith("lockstep: warning: the scenario is for 'bay.map'")


def test_a_sweep_prints_a_row_a_run(run):
    rows = run(f"solve {FILES}/course.txt --agents 1,2 --csv --time-limit 600").stdout.splitlines()
    assert [row.rpartition(",")[0] for row in rows] == [
        "agents,status,steps,sum_of_costs,lower_bound",
        "1,optimal,4,4,4",
        "2,optimal,6,11,6",
    ]


def test_solve_draws_its_plan(run, tmp_path):
    assert run("solve p.yaml --svg plan.svg").returncode == 0
    assert (tmp_path / "plan.svg").read_text().count("<animateTransform") == 2


def test_a_broken_plan_exits_with_one(run):
    done = run("verify - --json", {"problem": ghosts("aA"), "paths": [{"id": "a", "moves": "L"}]})
    assert (done.returncode, json.loads(done.stdout)["violation"]["kind"]) == (1, "off_map")


def test_what_convert_prints_solves(run):
    lines = run("solve - --json", run("convert -", GHOST).stdout).stdout.splitlines()
    assert [json.loads(line)["steps"] for line in lines] == [4, 3]


def test_judge_prints_only_the_answers(run):
    done = run("judge ghost", GHOST.replace("a  A\n    ", "a #A\n  # "))
    assert (done.returncode, done.stdout, done.stderr) == (0, "4\n-1\n", "")


@pytest.mark.parametrize(
    "command",
    [
        "solve absent.map",
        "solve p.yaml --time-limit nan",
        "solve p.yaml --agents 1,,2",
        "solve p.yaml --json --csv",
        "solve p.yaml --cell-size 2",
        "solve p.yaml --svg absent/plan.svg",
    ],
)
def test_a_wrong_command_is_bad_input(run, command):
    done = run(command)
    assert done.returncode == 2
    assert "Traceback" not in done.stderr


def test_a_switched_off_compiler_is_named(run):
    done = run("solve p.yaml", NUMBA_DISABLE_JIT="1")
    assert (done.returncode, done.stderr[:27]) == (2, "lockstep: NUMBA_DISABLE_JIT")


def test_a_failure_never_exits_as_an_answer_would(run, tmp_path):
    with open("/dev/full", "w") as full:  # noqa: PTH123
        assert run("solve p.yaml", stdout=full).returncode == 70
    reading, writing = os.pipe()
    os.close(reading)
    assert run("solve p.yaml", stdout=writing).returncode == 141
    (tmp_path / "numba.py").write_text("raise EOFError")
    assert run("solve p.yaml", PYTHONPATH=str(tmp_path)).returncode == 70


def test_help_and_version_load_no_numba(run):
    assert run("--version").stdout == f"lockstep {lockstep.__version__}\n"
    command = [sys.executable, "-X", "importtime", LOCKSTEP, "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "Examples" in done.stdout
    assert "numba" not in done.stderr


def test_a_terminal_shows_progress_and_ctrl_c_leaves_no_traceback(tmp_path):
    (tmp_path / "hard.json").write_text(json.dumps(endless()))
    screen, terminal = pty.openpty()
    process = subprocess.Popen([LOCKSTEP, "solve", tmp_path / "hard.json"], stderr=terminal)
    os.close(terminal)
    shown = b""
    while b"no plan yet" not in shown:
        shown += os.read(screen, 999)
    process.send_signal(signal.SIGINT)
    assert process.wait() == 130
    assert b"Traceback" not in os.read(screen, 9999)


def test_the_objective_is_minimised_and_shown(run):
    done = run("solve - --objective sum_of_costs --max-gap 0 --seed 3", EXAMPLE)
    assert done.stdout.startswith("optimal: 7 steps, sum of costs 11")
    plan = {"problem": ghosts("aA"), "paths": [{"id": "a", "moves": "WRW"}]}
    assert (
        run("verify - --objective makespan", plan).stdout
        == "valid: 3 steps, sum of costs 2, last arrival 2\n"
    )


def test_a_fleet_is_converted_solved_and_verified(run, tmp_path):
    problem = fleet([".>.", "..."], robot((0, 0), (0, 0), [(0, 2, 1)], drive="free"))
    (tmp_path / "fleet.json").write_text(run("convert -", problem).stdout)
    done = run("verify fleet.json -", run("solve fleet.json --json").stdout)
    assert done.stdout == "valid: 7 steps, sum of costs 7, last arrival 7\n"


def test_a_fleet_is_advanced(run):
    problem = fleet(["...#."], robot((0, 0), stops=[(0, 2)]), robot((0, 4), stops=[(0, 3)]))
    assert run("advance -", problem).returncode == 2
    done = run("advance - --steps 3 --on-fault isolate", problem)
    assert done.stdout.splitlines()[::3] == ["0: RRW", "1 stop served"]
    reply = json.loads(run("advance - --json", {"problem": problem, "on_fault": "isolate"}).stdout)
    assert [each["reason"] for each in reply["stuck"]] == ["invalid"]


@pytest.mark.parametrize(
    "year", [{"taskAssignmentStrategy": "roundrobin"}, {"numTasksReveal": 1.5}]
)
def test_a_league_problem_is_played_and_its_run_verifies(run, tmp_path, year):
    (tmp_path / "l.map").write_text("type octile\nheight 3\nwidth 4\nmap\n....\n.@..\n....\n")
    (tmp_path / "l.agents").write_text("# a comment\n3\n0\n11\n3\n")
    (tmp_path / "l.tasks").write_text("3\n2,8\n9\n7,1\n")
    files = {"mapFile": "l.map", "agentFile": "l.agents", "taskFile": "l.tasks", "teamSize": 2}
    (tmp_path / "l.json").write_text(json.dumps(files | year))
    finished = int(run("advance l.json --steps 40 --planviz run.json").stdout.split()[0])
    assert 4 <= finished == json.loads((tmp_path / "run.json").read_text())["numTaskFinished"]
    assert run("verify l.map run.json").stdout.startswith("valid: 40 steps")
    assert run("advance l.json --steps 1").stderr == ""
    for rule in ("delayConfig", "agentCounter", "agentSize"):
        (tmp_path / "later.json").write_text(json.dumps(files | year | {rule: 1}))
        assert f"`{rule}` is not played" in run("advance later.json --steps 1").stderr
    (tmp_path / "l.tasks").write_text("3\n2,5\n")
    assert "'l.tasks': line 2: the cell at row 1, col 1" in run("advance l.json").stderr


def test_dispatch_prints_what_is_released(run):
    request = {"layout": SIDING, "robots": [vehicle("tug", "dock", "bay")], "lookahead": 9}
    assert run("dispatch -", request).stdout == "tug: dock > cross > bay\n"
    assert json.loads(run("dispatch - --json", request).stdout)["routes"][0]["id"] == "tug"
