from tests.server.conftest import start  # noqa: F401
from tests.verifier.conftest import calls, stand_in  # noqa: F401
