"""Carrying a decision out, in an order that a failure at any step cannot spoil."""

from clawsweep.bot.intake.decision import Decision, Rules
from clawsweep.bot.items import Item, fetch_item
from clawsweep.bot.labels import Labeller
from clawsweep.errors import ClawsweepError
from clawsweep.forge.github.comments import post_or_edit


def carry_out(issue: Item, decision: Decision, rules: Rules, labeller: Labeller) -> None:
    github, number, done = rules.bot.github, issue.number, rules.bot.config.labels.triaged

    def recheck(*, may_be_closed: bool = False) -> None:
        now = fetch_item(github, number)
        if now and not now.is_open and may_be_closed:
            return  # a close that GitHub answered with an error took effect
        if now is None or not is_unchanged(issue, now) or (decision.closes and rules.reason_to_keep_open(now)):
            raise ClawsweepError("it changed while it was being sorted")

    if decision.comment:
        post_or_edit(github, number, "intake", decision.comment, recheck=recheck)
    if decision.closes:
        recheck()
        closed = {"state": "closed", "state_reason": "not_planned"}
        github.patch(f"issues/{number}", closed, recheck=lambda: recheck(may_be_closed=True))
    labeller.add(number, decision.labels)
    labeller.add(number, [done])


def is_unchanged(before: Item, now: Item) -> bool:
    return now.is_open and (before.title, before.body) == (now.title, now.body)
