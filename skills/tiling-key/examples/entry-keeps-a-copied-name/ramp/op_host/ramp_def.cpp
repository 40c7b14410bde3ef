class Ramp : public OpDef {};
OP_ADD(Ramp);
