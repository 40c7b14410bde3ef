import pypto


@pypto.frontend.jit
def lost(values, out):
    out = values + 1  # expect: pypto-output-not-written


@pypto.frontend.jit
def written(values, out):
    values = pypto.cast(values, pypto.DT_FP32)
    out[:] = values + 1


def not_a_kernel(values, out):
    out = values + 1
