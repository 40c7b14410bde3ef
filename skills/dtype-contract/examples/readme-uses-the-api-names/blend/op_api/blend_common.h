static const std::initializer_list<DataType> SUPPORTED = {DT_FLOAT, DT_DOUBLE};
