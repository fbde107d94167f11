"""Made-up runs of a Kilin workflow."""

import json
import sqlite3
from contextlib import closing

from trace_samples import START, save

PARAMETER = 'for "Müller & Söhne" only'


def _agent(name, **more):
    return {
        "id": name,
        "kind": "agent",
        "runtime": "codex",
        "access": "read_only",
        "prompt": "A private prompt",
        **more,
    }


DEFINITION = {
    "workflow": {"id": "price-list", "name": "Price list"},
    "nodes": [
        _agent("gather"),
        {
            "id": "refine",
            "kind": "loop",
            "maxIterations": 3,
            "body": {"nodes": [_agent("write"), _agent("check")], "edges": [{"from": "write", "to": "check"}]},
            "decision": {"node": "check", "passChoice": "fine", "reviseChoice": "redo"},
            "feedback": {"from": "check", "to": "write", "input": "remarks"},
        },
        _agent("advise", output={"type": "decision_packet"}),
        {"id": "publish", "kind": "approval", "question": "Publish the new prices?"},
    ],
    "edges": [
        {"from": "gather", "to": "refine"},
        {"from": "refine", "to": "advise", "input": "list"},
        {"from": "gather", "to": "publish"},
        {"from": "advise", "to": "publish"},
    ],
}
PACKET = {
    "kind": "decision_packet",
    "packetVersion": 1,
    "subject": {"type": "price list", "name": "Spring prices"},
    "objective": "Keep the margin above 30%.",
    "observations": [
        {
            "id": "cost",
            "summary": "Paper costs more.",
            "metrics": [
                {
                    "name": "Margin",
                    "value": 27.5,
                    "unit": "%",
                    "source": {"label": "Ledger"},
                    "asOf": START,
                    "maturity": "mature",
                }
            ],
        }
    ],
    "evaluation": {
        "summary": "Prices lag behind costs.",
        "inferences": [{"summary": "The margin will fall further.", "basedOn": ["cost"]}],
        "guardrails": [{"name": "Small rises", "status": "pass", "detail": "None is above 5%.", "basedOn": ["cost"]}],
    },
    "recommendation": {"summary": "Raise prices by 4%.", "rationale": "It restores the margin."},
    "alternatives": [{"summary": "Wait a quarter.", "tradeoffs": "The margin stays low."}],
    "risks": [{"summary": "Regulars may notice.", "severity": "medium"}],
    "unknowns": [{"summary": "What rivals will do."}],
    "proposedActions": [{"id": "print", "summary": "Print new labels.", "rationale": "Shelves must match."}],
    "review": {"recommendedAt": START, "reason": "After a month of sales."},
}
_OUTCOME = (
    "status, started_at, finished_at, exit_code, failure_code, failure_message, stdout_path, stderr_path, result_path"
)
_TABLES = {
    "workflow_revisions": "id, workflow_id, normalized_definition",
    "workflow_runs": "id, revision_id, rerun_of_run_id, recovery_of_run_id, recovery_mode, canonical_cwd, "
    "parameters_json, status, started_at, finished_at, failure_code, failure_message",
    "node_runs": "run_id, node_id, ordinal, kind, body_node_id, loop_node_id, iteration, runtime, approval_decision, "
    "approval_actor, approval_note, approval_requested_at, approval_deadline_at, reused_from_run_id, " + _OUTCOME,
    "node_attempts": "run_id, node_id, attempt, " + _OUTCOME,
}


def insert(database, table, **row):
    database.execute(
        f"insert into {table} ({', '.join(row)}) values ({', '.join('?' * len(row))})", tuple(row.values())
    )


def kilin_data(data):
    """Three runs: `first` failed, `second` retried it and waits for approval, `third` is newest and was rejected."""
    data.mkdir(parents=True)
    with closing(sqlite3.connect(data / "kilin.db")) as database, database:
        database.execute("pragma journal_mode = wal")
        for table, columns in _TABLES.items():
            database.execute(f"create table {table} ({columns})")
        insert(
            database,
            "workflow_revisions",
            id="v1",
            workflow_id="price-list",
            normalized_definition=json.dumps(DEFINITION),
        )
        _failed_run(database, data)
        _run_to_approval(
            database, data, "second", "waiting_for_approval", recovery_of_run_id="first", recovery_mode="retry"
        )
        _run_to_approval(database, data, "third", "failed", failure_code="APPROVAL_REJECTED")
    return data


def _run(database, run, status, **more):
    started = START.replace("T10", f"T1{('first', 'second', 'third').index(run)}")
    parameters = json.dumps({"audience": PARAMETER})
    insert(
        database,
        "workflow_runs",
        id=run,
        revision_id="v1",
        status=status,
        started_at=started,
        parameters_json=parameters,
        **more,
    )


def _outcome(data, run, folder, status="succeeded", *, stdout="", stderr="", result="", **more):
    row = {"run_id": run, "status": status, "started_at": START, "finished_at": START.replace(":00.", ":09."), **more}
    for name, content in {"stdout.log": stdout, "stderr.log": stderr, "result.txt": result}.items():
        save(data / "runs" / run / "nodes" / folder / name, content)
        row[name.partition(".")[0] + "_path"] = f"/moved/away/runs/{run}/nodes/{folder}/{name}"
    return {**row, "exit_code": int(status == "failed")}


def _failed_run(database, data):
    failure = {"failure_code": "NODE_TIMEOUT", "failure_message": "The node ran out of time."}
    _run(database, "first", "failed", **failure)
    row = _outcome(data, "first", "000-gather", "failed", stderr="ledger locked", **failure)
    insert(database, "node_runs", node_id="gather", ordinal=0, kind="agent", runtime="codex", **row)
    for ordinal, (name, kind) in enumerate({"refine": "loop", "advise": "agent", "publish": "approval"}.items(), 1):
        insert(database, "node_runs", run_id="first", node_id=name, ordinal=ordinal, kind=kind, status="skipped")


def _run_to_approval(database, data, run, status, **more):
    _run(database, run, "failed" if status == "failed" else "running", **more)
    early = _outcome(data, run, "000-gather", "failed", stderr="connection reset", failure_code="NODE_EXIT_NONZERO")
    echo = json.dumps({"text": f"Prices {PARAMETER}"})
    late = _outcome(data, run, "000-gather-attempt-002", stdout=echo, result=f"Prices {PARAMETER}")
    for attempt, row in enumerate((early, late), 1):
        insert(database, "node_attempts", node_id="gather", attempt=attempt, **row)
    insert(database, "node_runs", node_id="gather", ordinal=0, kind="agent", runtime="codex", **late)
    insert(database, "node_runs", run_id=run, node_id="refine", ordinal=1, kind="loop", status="succeeded")
    for place in range(6):
        iteration, name = place // 2, ("write", "check")[place % 2]
        row = {"run_id": run, "status": "skipped"}
        if iteration < 2:
            row = _outcome(data, run, f"{place + 2:03}-x{place}", result=f"{name} of round {iteration + 1}")
        inside = {"body_node_id": name, "loop_node_id": "refine", "iteration": iteration}
        insert(
            database,
            "node_runs",
            node_id=f"x{place}",
            ordinal=place + 2,
            kind="agent",
            runtime="codex",
            **inside,
            **row,
        )
    advice = _outcome(data, run, "008-advise", result=json.dumps(PACKET))
    insert(database, "node_runs", node_id="advise", ordinal=8, kind="agent", runtime="codex", **advice)
    decision = {"approval_decision": "reject", "approval_actor": "human", "approval_note": "Too steep.", **more}
    approval = {"run_id": run, "node_id": "publish", "ordinal": 9, "kind": "approval", "approval_requested_at": START}
    insert(database, "node_runs", **approval, status=status, **(decision if status == "failed" else {}))
