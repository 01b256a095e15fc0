import multiprocessing
import os
import signal
import time

from workbench.processes import pool


def test_leaving_a_pool_kills_its_workers_quietly_though_work_was_cancelled(caplog):
    before = set(multiprocessing.active_children())
    with pool(1) as executor:
        assert executor.submit(os.getpid).result() != os.getpid()
        futures = [executor.submit(time.sleep, 20) for _ in range(10)]
        assert futures[-1].cancel()
    assert set(multiprocessing.active_children()) <= before
    assert not caplog.records


def test_workers_leave_an_interrupt_to_their_parent():
    with pool(1) as executor:
        assert executor.submit(signal.getsignal, signal.SIGINT).result() == signal.SIG_IGN
