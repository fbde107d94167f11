"""`init` and `demo`."""

from pathlib import Path

import click

from proofbook.cli.output import answer, example, json_option, say
from proofbook.errors import shown_path

_COLOURS = {"pass": "green", "refused": "red"}


@click.command("init", epilog=example("proofbook init"))
@click.option("--no-guard", is_flag=True, help="Do not install the pre-commit hook.")
@json_option
def init_command(no_guard: bool, as_json: bool) -> int:
    """Start .roll/ with a backlog and one example card.

    In a project that exists, it only adds the rules that keep runs out of git until they are examined, and the
    pre-commit hook that runs `guard`. Run it once in each clone.
    """
    from proofbook.commands.init import init
    from proofbook.sources.starter import EXAMPLE_CARD

    started = init(Path.cwd(), guard=not no_guard)
    layout, made, rules, hook = started.layout, started.made, started.rules, started.hook
    if as_json:
        answer({"root": layout.root, "created": made, "ignoreRules": rules, "guard": hook})
        return 0
    for path in made:
        say(("created ", "green"), shown_path(path))
    if rules:
        say(("updated ", "green"), shown_path(rules), ", which keeps each run out of git until it is examined")
    if hook and hook.state == "installed":
        say(("updated ", "green"), shown_path(hook.path), ", which refuses to commit a secret or a withheld picture")
    elif hook and hook.state == "not-ours":
        say(
            ("No commit guard. ", "yellow"),
            f"{shown_path(hook.path)} is not ours to write. Add this line to your hook:",
        )
        say(f"  {hook.line}")
    elif not (made or rules):
        say(f"Nothing to do: this project's backlog is {shown_path(layout.backlog)}.")
    if any(path.parent.name == EXAMPLE_CARD for path in made):
        say("Next, with your own test command in place of pytest:")
        say(f"  proofbook record {EXAMPLE_CARD} --ac 1 -- pytest")
        say(f"  proofbook attest {EXAMPLE_CARD}")
        say("For a card of your own, name its criteria in tests (`test_ac1_…`), and run `proofbook verify -- pytest`.")
    else:
        say("`proofbook cards` lists the cards.")
    return 0


@click.command("demo", epilog=example("proofbook demo", "proofbook demo /tmp/shop"))
@click.argument("folder", metavar="[DIR]", default="proofbook-demo", type=click.Path(file_okay=False, path_type=Path))
@json_option
def demo_command(folder: Path, as_json: bool) -> int:
    """Run the whole pipeline on a sample shop, and list its pages.

    The shop is made in DIR (default: proofbook-demo), with a git history of its own.
    """
    from proofbook.demo.play import make_demo

    demo = make_demo(folder.absolute())
    if as_json:
        pages = [{"card": card, "verdict": verdict, "page": page} for card, verdict, page in demo.pages]
        branch = {"name": demo.branch, "page": demo.branch_page}
        answer({"root": demo.root, "site": demo.site, "pages": pages, "traces": demo.traces, "branch": branch})
        return 0
    say(("Review pages", "bold"))
    width = max((len(card) for card, _, _ in demo.pages), default=0)
    for card, verdict, page in demo.pages:
        say(f"  {card:{width}}  ", (f"{verdict:12}", _COLOURS.get(verdict, "")), f"  {shown_path(page)}")
    if demo.traces:
        say(("Traces", "bold"))
    for page in demo.traces:
        say(f"  {shown_path(page)}")
    say(("The archive: ", "bold"), shown_path(demo.site))
    say(f"On the branch {demo.branch}, an agent dropped a criterion and broke an earlier card.")
    say(("Open this first: ", "bold"), shown_path(demo.branch_page))
    return 0
