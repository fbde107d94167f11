import json
import os
import sys

import pytest

from harness import contents
from proofbook.traces.roller import RollerFolder
from trace_samples import TOKEN, actf, actf_step, claude_session, roller_run, sample, save, save_lines
from workflow_samples import kilin_data


@pytest.fixture
def run(box):
    return roller_run(box.base / "runs/nightly")


def written(box, source, out="out"):
    answer = box.ask("trace", source, "-o", box.base / out)
    assert answer.code == 0, answer.err
    return b"".join(contents(box.base / out).values()).decode()


def listed(run):
    return [(rollout.task, rollout.model, rollout.status) for rollout in RollerFolder(run).run.rollouts]


def test_the_index_overlays_the_samples_and_later_samples_are_found(run):
    save(run / "samples/small/00000007_stray/info.json", {})
    save(run / "samples/small/00000008_busy/lock.json", {})
    assert listed(run) == [
        ("refund", "large", "skipped"),
        ("refund", "small", "ok"),
        ("receipt", "large", "timeout"),
        ("receipt", "small", "error"),
        ("00000007_stray", "small", "partial"),
    ]


@pytest.mark.parametrize(
    "bench, grade, score",
    [
        ({"scores": {"overall_score": 0.5, "other": 1}}, "positive", 0.5),
        ({"score_key": "f1", "scores": {"f1": 0, "other": 1}}, "zero", 0),
        ({"scores": {"a": 1, "b": 0, "eligible": True}}, "positive", 0.5),
        ({"error": "judge down", "scores": {"overall_score": 0.0}}, "unscored", None),
        ({"scores": {"note": "none"}}, "unscored", None),
    ],
)
def test_a_score_follows_rollers_rules(tmp_path, bench, grade, score):
    save(sample(tmp_path, "refund") / "score.json", bench)
    (rollout,) = RollerFolder(tmp_path).run.rollouts
    assert (rollout.grade, rollout.score) == (grade, score)


def test_no_path_or_link_leads_out_of_the_run(box, run):
    outside = sample(box.base / "elsewhere", "away", task_id="hidden-task", steps=[actf_step(1, reply="hidden-reply")])
    save(outside / "conversation.json", {"instruction": "hidden-brief"})
    save(run / "info.json", {"samples": [{"path": str(outside)}, {"path": os.path.relpath(outside, run)}]})
    (run / "samples/small/linked").symlink_to(outside)
    sample(run, "named", trajectory={"actf": str(outside / "trace_ACTF.json")})
    for name in ("info.json", "trace_ACTF.json", "conversation.json"):
        (link := sample(run, f"link-{name}") / name).unlink(missing_ok=True)
        link.symlink_to(outside / name)
    everything = written(box, run)
    assert "hidden-" not in everything
    assert "The paths of 3 samples leave the run" in everything and "Its ACTF path leaves the run" in everything


def test_a_broken_sample_spoils_only_itself_but_a_broken_index_is_an_error(box, run):
    save(sample(run, "cut") / "trace_ACTF.json", '{"steps": [{')
    save(sample(run, "odd") / "trace_ACTF.json", {"steps": 3})
    save(sample(run, "torn") / "info.json", "{")
    everything = written(box, run)
    assert all(words in everything for words in ("is not a list", "not a whole JSON", "00000000_torn", "now match"))
    save(run / "info.json", "{")
    assert box.ask("trace", run, "-o", box.base / "other").error == "TRACE_INVALID"
    assert not (box.base / "other").exists()


@pytest.mark.parametrize(
    "given, meant",
    [
        ("runs/nightly/samples", "runs/nightly"),
        ("runs/nightly/samples/small/00000000_refund", "runs/nightly"),
        ("runs/nightly/info.json", "runs/nightly"),
        ("runs", "runs/nightly"),
        ("kilin/runs/first", "kilin"),
        ("kilin/kilin.db", "kilin"),
        ("logs", "logs/session.jsonl"),
    ],
)
def test_a_wrong_path_gets_a_message_that_names_the_right_one(box, run, given, meant):
    kilin_data(box.base / "kilin")
    save_lines(box.base / "logs/session.jsonl", claude_session())
    answer = box.run("trace", given, "-o", "out", cwd=box.base)
    assert answer.code == 2 and answer.err.endswith(f"Use {meant}.\n")


def test_secrets_are_masked_in_every_file_also_where_a_field_is_cut(box, run):
    box.write(".roll/policy.yaml", "masking:\n  patterns: ['TILL-[0-9]{4}']\n")
    steps = [actf_step(1, user="x" * 185 + f" {TOKEN}", command="env", result="x" * 39_985 + f" {TOKEN} TILL-4711")]
    sample(run, "leaky", steps=steps, error="x" * 985 + f" {TOKEN}", provenance={"key": TOKEN})
    everything = written(box, run)
    assert "leaky" in everything and TOKEN[:8] not in everything and "TILL-4711" not in everything


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
def test_a_folder_name_that_is_not_utf8_does_no_harm(box):
    run = box.base / os.fsdecode(b"caf\xe9")
    sample(run, os.fsdecode(b"th\xe9"))
    save(sample(run, os.fsdecode(b"cr\xe8me")) / "trace_ACTF.json", "{")
    assert "Refunds now match" in written(box, run)


def test_it_works_outside_a_project_in_either_language(box):
    log = save(box.base / "t.json", actf())
    assert box.run("trace", log, "-o", "out", "--lang", "zh", cwd=box.base).code == 0
    assert "系统提示词" in (box.base / "out/index.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("out", ["runs/nightly", "runs/nightly/pages", "runs"])
def test_the_output_may_not_overlap_the_source(box, run, out):
    before = contents(run)
    assert box.ask("trace", run, "-o", box.base / out).error == "OUTPUT_OVERLAPS"
    assert contents(run) == before


def test_writing_again_removes_only_our_own_stale_files(box, run):
    written(box, run)
    pages = sorted((box.base / "out").glob("trace-pages/*/page-1.html"))
    pages[0].write_bytes(b"edited" + pages[0].read_bytes())
    notes = save(pages[1].with_name("notes.html"), "mine")
    assert "Refunds now match" not in written(box, kilin_data(box.base / "kilin")).replace(pages[0].read_text(), "")
    assert notes.exists() and [page.exists() for page in pages] == [True, False, False, False]
    assert box.ask("trace", box.base / "kilin", "-o", box.base / "out").json["written"] == 0


def test_a_foreign_file_in_the_way_is_an_error_and_stays(box, run):
    mine = save(box.base / "out/index.html", "mine")
    assert box.ask("trace", run, "-o", mine.parent).error == "OUTPUT_OCCUPIED"
    assert contents(mine.parent) == {"index.html": b"mine"}


@pytest.mark.parametrize("out", ["new/pages", "docs"])
def test_git_passes_over_the_pages_and_nothing_else(box, run, out):
    box.write("docs/guide.md", "Mine.")
    before = set(box.stageable())
    written(box, run, f"till/{out}")
    assert set(box.stageable()) - {"docs/.gitignore"} == before


def test_a_long_trajectory_is_whole_across_its_plain_pages(box):
    log = save(box.base / "t.json", json.dumps(actf([actf_step(n, reply=f"Reply {n}.") for n in range(1, 61)])))
    written(box, log)
    pages = "".join(page.read_text() for page in (box.base / "out").glob("trace-pages/log/page-*.html"))
    assert all(f'id="step-{n}"' in pages and f"Reply {n}." in pages for n in range(1, 61))
