constexpr int AXES = 4;

int64_t Last()
{
    int64_t strides[AXES] = {};
    return strides[AXES];  // expect: index-past-the-end
}

void OneTooMany()
{
    int64_t strides[AXES];
    for (int i = 0; i <= AXES; i++) {
        strides[i] = 1;  // expect: index-past-the-end
    }
}

void ThroughTheSize(std::vector<int>& values)
{
    for (size_t i = 0; i <= values.size(); i++) {
        values[i] = 0;  // expect: index-past-the-end
    }
}

void InRange()
{
    int64_t strides[AXES];
    for (int i = 0; i < AXES; i++) {
        strides[i] = 1;
    }
    std::sort(&strides[0], &strides[AXES]);
    for (int i = 0; i <= AXES; i++) {
        Use(i < AXES ? strides[i] : 1);
    }
}
