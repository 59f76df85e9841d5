import gc
import weakref

from pixelguess.memory import kept_for_good


class Loop:
    def __init__(self):
        self.itself = self


def test_cycles_are_collected_again_once_the_libraries_are_loaded():
    with kept_for_good():
        library = weakref.ref(Loop())
    garbage = weakref.ref(Loop())
    assert gc.isenabled()
    gc.collect()
    assert garbage() is None
    assert library() is not None
