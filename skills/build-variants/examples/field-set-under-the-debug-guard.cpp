struct Window {
    uint32_t start;
    uint32_t length;
#ifdef ASCENDC_CPU_DEBUG
    uint8_t* hostCopy;
#endif
};

void Open(uint32_t start, uint32_t length)
{
    Window window;
    window.start = start;
#ifdef ASCENDC_CPU_DEBUG
    window.length = length; // expect: set-only-in-debug-build
    window.hostCopy = Mirror(start);
#endif
    Attach(window);
}
