int Defaulted(const Options* options)
{
    if (options == nullptr) {
        options = &defaults;
    }
    return options->level;
}

int Walked(Link* link)
{
    int total = link->weight;
    link = link->next;
    while (link != nullptr) {
        total += link->weight;
        link = link->next;
    }
    return total;
}

int Asserted(Link* link)
{
    ASSERT(link != nullptr) << "no link";
    return link->weight;
}

int NeverReturns(Link* link)
{
    if (link == nullptr) {
        RaiseMissingLink();
    }
    return link->weight;
}

int Wrapped(Link* link)
{
    do {
        if (link == nullptr) {
            return 0;
        }
    } while (0);
    return link->weight;
}

int64_t TestedByTruth(const gert::RuntimeAttrs* attrs)
{
    if (attrs->GetInt(1)) {
        return *attrs->GetInt(1);
    }
    return 0;
}

bool Tiler::IsCapable() { return context_->GetOptionalInputDesc(2) != nullptr; }

size_t Tiler::BiasRank() { return context_->GetOptionalInputShape(2)->GetStorageShape().GetDimNum(); }

static int Cautious(Link* link)
{
    int weight = link->weight;
    return link != nullptr ? weight : 0;
}

int CallsCautious(Link* link) { return link == nullptr ? 0 : Cautious(link); }

gert::Shape Tiler::ShapeOf(size_t index) { return context_->GetOptionalInputShape(index)->GetStorageShape(); }

bool CheckedTwice(gert::TilingContext* context)
{
    OP_CHECK_IF(context->GetInputDesc(0) == nullptr, OP_LOGE(context, "no input"), return false);
    auto input = context->GetInputDesc(0);
    OP_CHECK_IF(input == nullptr, OP_LOGE(context, "no input"), return false);
    return input->GetDataType() == ge::DT_FLOAT;
}

int64_t FirstWindow(const AttrValue* windowAttr)
{
    std::vector<int64_t> windows = windowAttr->GetListInt();
    return windows[0];
}

aclnnStatus AllocationAmongOperations(const aclTensor* self, const aclScalar* weight, aclOpExecutor* executor)
{
    auto dense = l0op::Contiguous(self, executor);
    CHECK_RET(dense != nullptr, ACLNN_ERR_INNER_NULLPTR);
    auto weights = executor->ConvertToTensor(weight, DT_FLOAT);
    auto blended = l0op::Blend(dense, weights, executor);
    CHECK_RET(blended != nullptr, ACLNN_ERR_INNER_NULLPTR);
    return ACLNN_SUCCESS;
}

bool CountsAttributes(const gert::RuntimeAttrs* attrs)
{
    bool isExact = false;
    if (attrs->GetAttrNum() > 2) {
        isExact = *attrs->GetBool(2);
    }
    return isExact;
}
