package life;

class Broken {
    static int share = 100 / Integer.parseInt("0");
}

class Heir extends Broken {}
