package life;

class Twice {
    static boolean same;

    static {
        try {
            Class<?> own = Class.forName("life.Parent");
            same = own == Class.forName("life.Parent", true, Twice.class.getClassLoader().getParent());
        } catch (ClassNotFoundException e) {
            throw new AssertionError(e);
        }
    }
}
