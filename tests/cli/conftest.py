from tests.study.conftest import computed, ok, scratch, start, wla

__all__ = ["computed", "ok", "scratch", "start", "wla"]
