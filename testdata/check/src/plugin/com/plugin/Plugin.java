package com.plugin;

import com.host.Host;
import com.shared.Event;

public class Plugin extends Host {
    @Override
    public void on(Event event) {
        count++;
    }

    public static void send() {
        Host.post(new Event());
    }
}
