int64_t Columns(const gert::Shape& shape, int64_t budget)
{
    int64_t rows = (shape.GetShapeSize() + 48 - 1) / 48;
    int64_t needed = rows * 32;
    if (needed < budget) {
        return 32;
    }
    return budget / rows;
}
