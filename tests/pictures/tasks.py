"""Tasks for a child process, kept apart so that it need not import the tests."""

import os


def crash(content, **settings):
    os._exit(11)


def own_id(ask):
    return os.getpid()
