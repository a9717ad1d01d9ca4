import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def no_rule_crashes(request, caplog):
    """The product survives a crash in a rule, so without this a test would not notice one."""
    yield
    crashes = [r for r in caplog.get_records("call") if r.name.startswith("dafny_binding") and r.exc_info]
    assert not crashes or request.node.get_closest_marker("crashes"), caplog.handler.format(crashes[0])
