"""Lets the tests press Ctrl-C, which a process started in the background would ignore."""

import signal


def pytest_configure():
    signal.signal(signal.SIGINT, signal.default_int_handler)
