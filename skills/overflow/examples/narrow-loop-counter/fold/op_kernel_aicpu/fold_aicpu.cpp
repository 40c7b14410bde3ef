void Clear(Tensor* output, float* values)
{
    for (int i = 0; i < output->NumElements(); i++) {  // expect: size-narrowed
        values[i] = 0;
    }
}
