def clamp(tensor, low, high):
    if low is not None and isinstance(low, float):
        low = scalar(tensor.dtype, low)
    if high is not None and isinstance(low, float):  # expect: half-renamed-copy
        high = scalar(tensor.dtype, high)
    return tensor.clamp(low, high)
