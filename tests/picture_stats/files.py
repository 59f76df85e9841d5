import io

import numpy as np
from PIL import Image

from pixelguess.science.stimuli.fractal import fractal


def grey(side=64, seed=0):
    return fractal(side, 8, seed=seed).levels


def encoded(array, kind="PNG", **options):
    Image.fromarray(np.ascontiguousarray(array)).save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def named(**arrays):
    return [(name, encoded(array)) for name, array in arrays.items()]
