<resources>
    <bool name="off">true</bool>
</resources>
