template <typename T>
__aicore__ inline void Ramp<T>::CopyOut()
{
    LocalTensor<T> result = outQueue.DeQue<T>();
    outQueue.FreeTensor(result);
}
