package life;

public class Child extends Parent {
    static final int LIMIT = 10;
    static int doubled = count * 2;

    static {
        System.out.println("Child");
    }
}
