Stage* FindStage(int id)
{
    auto found = stages.find(id);
    if (found == stages.end()) {
        return nullptr;
    }
    return &found->second;
}

void Visit(Stage* stage)
{
    for (int id : stage->successors) {
        Stage* next = FindStage(id);
        Visit(next);  // expect: nullable-result-unchecked
    }
}
