from tests.audit.conftest import _fake_program, _workers, fake, no_dafny, warm

__all__ = ["_fake_program", "_workers", "fake", "no_dafny", "warm"]
