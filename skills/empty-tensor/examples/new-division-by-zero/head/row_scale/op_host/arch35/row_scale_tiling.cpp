#include <algorithm>

#include "log/log.h"
#include "register/op_impl_registry.h"
#include "tiling/platform/platform_ascendc.h"
#include "../../op_kernel/arch35/row_scale_tiling_data.h"

namespace optiling {
constexpr int64_t BUFFER_COUNT = 2;

struct RowScaleCompileInfo {};

static ge::graphStatus TilingForRowScale(gert::TilingContext* context)
{
    auto platform = platform_ascendc::PlatformAscendC(context->GetPlatformInfo());
    int64_t coreNum = platform.GetCoreNumAiv();
    uint64_t ubSize = 0;
    platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ubSize);
    OP_CHECK_IF(coreNum == 0, OP_LOGE(context, "the platform has no cores"), return ge::GRAPH_FAILED);

    auto x = context->GetInputShape(0);
    OP_CHECK_NULL_WITH_CONTEXT(context, x);
    auto desc = context->GetInputDesc(0);
    OP_CHECK_NULL_WITH_CONTEXT(context, desc);
    auto attrs = context->GetAttrs();
    OP_CHECK_NULL_WITH_CONTEXT(context, attrs);
    const float* scale = attrs->GetFloat(0);
    OP_CHECK_NULL_WITH_CONTEXT(context, scale);

    const gert::Shape& shape = x->GetStorageShape();
    OP_CHECK_IF(shape.IsScalar(), OP_LOGE(context, "x must have a dimension"), return ge::GRAPH_FAILED);
    int64_t rows = 1;
    for (size_t i = 0; i + 1 < shape.GetDimNum(); ++i) {
        rows *= shape.GetDim(i);
    }

    // Launch only the cores that have a row to work on.
    int64_t usedCores = std::min(coreNum, rows);
    int64_t rowsPerCore = (rows + usedCores - 1) / usedCores; // expect: tiling-divides-by-zero

    bool isFloat = desc->GetDataType() == ge::DT_FLOAT;
    auto tiling = context->GetTilingData<RowScaleTilingData>();
    OP_CHECK_NULL_WITH_CONTEXT(context, tiling);
    tiling->rows = rows;
    tiling->rowLength = shape.GetDim(shape.GetDimNum() - 1);
    tiling->rowsPerCore = rowsPerCore;
    tiling->tileLength = ubSize / BUFFER_COUNT / (isFloat ? 4 : 2);
    tiling->scale = *scale;

    context->SetTilingKey(isFloat ? ROW_SCALE_FLOAT : ROW_SCALE_HALF);
    context->SetBlockDim(usedCores);
    return ge::GRAPH_SUCCESS;
}

static ge::graphStatus ParseForRowScale([[maybe_unused]] gert::TilingParseContext* context)
{
    return ge::GRAPH_SUCCESS;
}

IMPL_OP_OPTILING(RowScale).Tiling(TilingForRowScale).TilingParse<RowScaleCompileInfo>(ParseForRowScale);
} // namespace optiling
