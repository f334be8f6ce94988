from freezegun import freeze_time

from handrail.claims import registry
from handrail.context import Context
from handrail.evidence import ledger


def test_old_evidence_and_claims_are_dropped(hooks, listed):
    for day, name in (("2030-01-01", "old"), ("2030-02-05", "new")):
        with freeze_time(day):
            hooks.write(name, session_id=name)
            hooks.shell(f"pytest {name}", session_id=name)
    with freeze_time("2030-02-06"):
        context = Context()
        ledger.prune(context)
        registry.prune(context)
    assert [row["command"] for row in listed()] == ["pytest new"]
    assert [row["actor"] for row in context.store.all("SELECT actor FROM claims")] == ["new"]
    assert [row["pattern"] for row in context.store.all("SELECT pattern FROM claim_paths")] == ["new"]
