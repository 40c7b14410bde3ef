#include "register/op_impl_registry.h"

namespace ops {
static ge::graphStatus InferShapeForRowScale(gert::InferShapeContext* context)
{
    const gert::Shape* x = context->GetInputShape(0);
    OP_CHECK_NULL_WITH_CONTEXT(context, x);
    gert::Shape* y = context->GetOutputShape(0);
    OP_CHECK_NULL_WITH_CONTEXT(context, y);
    *y = *x;
    return ge::GRAPH_SUCCESS;
}

IMPL_OP_INFERSHAPE(RowScale).InferShape(InferShapeForRowScale);
} // namespace ops
