<FrameLayout/>
