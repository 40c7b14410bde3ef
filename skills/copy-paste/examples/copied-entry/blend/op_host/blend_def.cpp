class Blend : public OpDef {};
OP_ADD(Blend);
