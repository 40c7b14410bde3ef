"""What the toolkit's and the standard library's most used functions return. A definition in the repository wins."""

_FUNCTIONS_BY_RESULT = {
    "int64_t": "GetDim GetShapeSize Numel GetBlockIdx GetBlockNum GetSubBlockIdx GetViewOffset ToInt64 NumElements"
    " GetDimSize",
    "size_t": "GetDimNum size length strlen GetComputeNodeInputNum GetComputeNodeOutputNum GetCapacity GetAttrNum",
    "uint64_t": "Size GetTilingKey",
    "uint32_t": "GetCoreNum GetCoreNumAiv GetCoreNumAic GetLibApiWorkSpaceSize GetBlockDim GetUbBlockSize GetVRegSize"
    " GetCacheLineSize",
    "int32_t": "GetSizeByDataType ToInt32",
    "float": "ToFloat",
    "double": "ToDouble",
    "bool": "IsEmpty IsScalar empty ToBool",
    "char*": "c_str GetString GetNodeName GetNodeType GetStr what",
    "std::string": "to_string DataTypeToSerialString FormatToSerialString",
    "int64_t*": "GetInt",
    "float*": "GetFloat",
    "bool*": "GetBool",
    "size_t*": "GetWorkspaceSizes",
    "ge::DataType": "GetDataType",
    "gert::Shape": "GetStorageShape GetOriginShape GetViewShape GetOriginalShape EnsureNotScalar",
}
RESULTS = {name: result for result, names in _FUNCTIONS_BY_RESULT.items() for name in names.split()}

POINTS_TO_TEMPLATE_ARGUMENT = frozenset(
    {"GetAttrPointer", "GetTilingData", "GetCompileInfo", "GetCompiledInfo", "GetData"}
)
LIKE_FIRST_ARGUMENT = frozenset({"CeilDiv", "FloorDiv", "CeilAlign", "FloorAlign", "min", "max", "abs"})
ALIASES = {"GM_ADDR": "uint8_t*", "float32_t": "float"}
