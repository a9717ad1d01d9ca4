from tests.server.conftest import start  # noqa: F401
