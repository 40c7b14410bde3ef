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
    window.length = Checked(length);
    window.hostCopy = Mirror(start);
#else
    window.length = length;
#endif
    Attach(window);
}
