void Run(uint32_t count)
{
    uint32_t repeats = 4;
    bool isTraced = false;
    uint32_t seen;
#ifndef NDEBUG
    repeats = 1;
    isTraced = true;
    seen = count;
    Trace(seen);
#endif
    Launch(count, repeats, isTraced);
}
