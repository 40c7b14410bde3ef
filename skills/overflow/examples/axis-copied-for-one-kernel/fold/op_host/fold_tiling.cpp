void Fill(const gert::Shape& shape, FoldTilingData* tiling)
{
    int64_t inner = 1;
    for (size_t i = 1; i < shape.GetDimNum(); i++) {
        inner *= shape.GetDim(i);
    }
    tiling->inner = inner;
}
