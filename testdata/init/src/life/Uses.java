package life;

public class Uses {
    static int inherited() {
        return Child.count;
    }

    static int array() {
        return new Child[4].length;
    }

    static int constant() {
        return Child.LIMIT;
    }
}
