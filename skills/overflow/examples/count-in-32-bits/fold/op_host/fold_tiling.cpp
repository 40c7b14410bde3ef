BEGIN_TILING_DATA_DEF(FoldTilingData)
TILING_DATA_FIELD_DEF(uint32_t, elements);
END_TILING_DATA_DEF;

uint32_t WholeTensor(const gert::Shape& shape)
{
    return shape.GetShapeSize();  // expect: size-narrowed
}

void LeadingAxes(const gert::Shape& shape, size_t axis, int64_t& rows)
{
    int32_t outer = 1;
    for (size_t i = 0; i < axis; i++) {
        outer *= shape.GetDim(i);  // expect: size-narrowed
    }
    rows = outer;
}

void Fill(gert::TilingContext* context, FoldTilingData& tiling)
{
    int64_t count = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
    tiling.set_elements(count);  // expect: size-narrowed
}
