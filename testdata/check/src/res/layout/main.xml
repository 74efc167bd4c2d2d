<LinearLayout>
    <view class="com.example.Main$Dial" />
    <view class="com.example.Main$Bare" />
    <include layout="@layout/included" />
</LinearLayout>
