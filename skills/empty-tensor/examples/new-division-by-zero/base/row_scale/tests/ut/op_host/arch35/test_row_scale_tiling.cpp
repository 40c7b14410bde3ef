#include <gtest/gtest.h>

#include "tiling_case_executor.h"
#include "tiling_context_faker.h"

class RowScaleTiling : public testing::Test {};

TEST_F(RowScaleTiling, splits_float_rows)
{
    struct RowScaleCompileInfo {} compileInfo;
    gert::TilingContextPara para(
        "RowScale",
        {{{{512, 1024}, {512, 1024}}, ge::DT_FLOAT, ge::FORMAT_ND}},
        {{{{512, 1024}, {512, 1024}}, ge::DT_FLOAT, ge::FORMAT_ND}},
        {{"scale", Ops::Math::AnyValue::CreateFrom<float>(1.0f)}},
        &compileInfo);
    TilingInfo info;
    ASSERT_TRUE(ExecuteTiling(para, info));
    EXPECT_EQ(info.tilingKey, 1);
}
