constexpr int64_t MOST_CREASES = 6;

ge::graphStatus ReadCreases(const gert::Shape& list)
{
    uint8_t creases = list.GetShapeSize();
    if (creases > MOST_CREASES) {
        return ge::GRAPH_FAILED;
    }
    return ge::GRAPH_SUCCESS;
}

void PickCores(const gert::Shape& sheet, int64_t cores, uint32_t& used)
{
    int64_t cells = sheet.GetShapeSize();
    const bool oneCellEach = cells > 1 && cells <= cores;
    if (oneCellEach) {
        used = static_cast<uint32_t>(cells);
    }
}

void KeepResident(int64_t length)
{
    uint32_t resident = static_cast<uint32_t>(length);
    Reserve(resident);
}

void Place(const gert::Shape& pattern)
{
    int64_t stitches = pattern.GetShapeSize();
    if (FitsOnChip(stitches)) {
        KeepResident(stitches);
    }
}
