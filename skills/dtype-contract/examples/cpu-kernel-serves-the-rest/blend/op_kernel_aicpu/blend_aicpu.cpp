static const std::set<DataType> SERVED = {DT_FLOAT, DT_BOOL};
