int Width(Kind kind)
{
    switch (kind) {
        case Kind::Narrow: return 1;
        case Kind::Wide: return 2;
    }
}

int Forever()
{
    while (true) {
        if (Ready()) {
            return 1;
        }
    }
}

int ToBeWritten() {}

bool Conditions(uint32_t index, float ratio, int axis, int rank, DataType type)
{
    bool isEven = (index & 1) == 0;
    bool isFraction = ratio > 0 && ratio < 1;
    bool isOutside = axis < -rank || axis >= rank;
    return isEven & index != 0 && isFraction && !isOutside && type != DT_FLOAT && type != DT_BF16;
}

bool IsDescending(const Attrs* attrs)
{
    const bool* descending = attrs->GetAttrPointer<bool>(0);
    return descending ? *descending : false;
}

int64_t FitColumns(int64_t columns, int64_t budget)
{
    int64_t spare = -1;
    while (spare < 0) {
        --columns;
        int64_t used = CeilAlign(columns * 4, 32);
        spare = budget - used;
    }
    return columns;
}

const std::string& Label();

void Announce(int64_t rank)
{
    puts(std::to_string(rank).c_str());
    std::string copy = std::to_string(rank).c_str();
    const char* label = Label().c_str();
}

int Scaffold(int input)
{
    int output = input;
    // Compute the result here.
}
