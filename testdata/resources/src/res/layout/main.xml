<com.example.app.Frame xmlns:android="http://schemas.android.com/apk/res/android">
    <view class="com.example.app.Chart"/>
    <fragment android:name="com.example.app.Details"/>
</com.example.app.Frame>
