package life;

class Config {
    static String greeting = Banner.TEXT;
    static String name = "dexload".toUpperCase(java.util.Locale.ROOT);
}

class Banner {
    static final String TEXT = "Hello, " + Config.name;
}
